package transform

// maxCached is the most entries of a cache.
const maxCached = 20_000

// cache is a map of bounded size. When it is full, it drops what has not been used since it last was.
type cache[V any] struct{ recent, older map[string]V }

func (c *cache[V]) get(key []byte) (V, bool) {
	value, ok := c.recent[string(key)]
	if ok {
		return value, true
	}
	value, ok = c.older[string(key)]
	if ok {
		c.put(string(key), value)
	}
	return value, ok
}

func (c *cache[V]) put(key string, value V) {
	if c.recent == nil || len(c.recent) >= maxCached/2 {
		c.older, c.recent = c.recent, map[string]V{}
	}
	c.recent[key] = value
}
