package load

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// If the host gives a credential and leaves its address to the record, the first address is saved,
// and a record that names another is refused.

// builtIn is saved for a service that was first used at its usual address.
const builtIn = "the default"

// firstUse is what a record's plan has to save before it sends a credential.
type firstUse struct {
	file string // empty if the host has no folder for state
	// homeFile is in the user's own state folder, where a command that is given no state_dir looks. It may be empty.
	homeFile string

	saved      state.Destinations // in the file
	inProcess  state.Destinations // shared by all the plans of a process, as a reload may change state_dir
	fromRecord []adapter.Destination
	others     state.Destinations // new addresses that the host has chosen, or that are built in
}

// holdToFirstAddresses refuses a record that would send a credential of the host's to a second address.
func (p *Plan) holdToFirstAddresses(use *firstUse, host hostValues, destinations []adapter.Destination) {
	var errRead error
	if use.file != "" {
		use.saved, errRead = state.ReadDestinations(use.file)
	}
	use.others = state.Destinations{}
	first := use.known()
	for _, d := range destinations {
		credential := host.firstOf(d.CredentialKeys)
		if credential == "" {
			continue
		}
		key := p.Jobs[0].addressKey(d)
		switch {
		case d.IsBuiltIn:
			use.others[d.Name] = builtIn
		case host.firstOf(d.AddressKeys) != "":
			use.others[d.Name] = d.Address
		case config.IsReference(valuesOf(p.Jobs[0].tree)[key]):
			p.Problems.Addf(key, "cannot be a reference in a fetched config, because it decides where this host's %s "+
				"goes: write its value, or give the key on the command line", credential)
		case errRead != nil:
			p.Problems.Addf(key, "cannot be compared with the first that this host's %s was used with (%v): "+
				"give the key on the command line, or mend or remove that file", credential, errRead)
		case first[d.Name] != "" && first[d.Name] != d.Address:
			p.Problems.Addf(key, "the record names %q, but this host's %s was first used with %s, and a record cannot "+
				"send it elsewhere: if the change is meant, give %s on the command line, or remove %s and restart",
				d.Address, credential, first[d.Name], key, use.file)
		default:
			use.fromRecord = append(use.fromRecord, d)
		}
	}
	if errRead == nil {
		p.firstUse = use
	}
}

// addressKey returns the one of a destination's keys that decides its address, which is the last that has a value.
func (j Job) addressKey(d adapter.Destination) string {
	values := valuesOf(j.tree)
	for _, key := range slices.Backward(d.AddressKeys) {
		if values[key] != "" {
			return key
		}
	}
	return d.AddressKeys[0]
}

// known returns the first addresses so far: those in the file, and those that this process has used.
func (u *firstUse) known() state.Destinations {
	all := state.Destinations{}
	maps.Copy(all, u.saved)
	maps.Copy(all, u.inProcess)
	return all
}

// withRecords returns the first addresses, once the record's have been used.
func (u *firstUse) withRecords() state.Destinations {
	all := u.known()
	for _, d := range u.fromRecord {
		addIfFirst(all, d.Name, d.Address)
	}
	return all
}

func addIfFirst(all state.Destinations, name, address string) {
	if all[name] == "" && address != "" {
		all[name] = address
	}
}

func (u *firstUse) save(all state.Destinations) error {
	if maps.Equal(all, u.saved) {
		return nil
	}
	if u.file == "" {
		return errors.New("there is no folder for state")
	}
	if err := saveIn(u.file, all); err != nil {
		return err
	}
	if u.homeFile != "" && u.homeFile != u.file {
		_ = saveIn(u.homeFile, all) // A service often has no home.
	}
	return nil
}

func saveIn(file string, all state.Destinations) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return all.Save(file)
}

// RememberAddresses saves where the host's credentials are about to go, if that is their first use.
// The plan must have no problems, and must not run if this fails.
func (p *Plan) RememberAddresses() error {
	u := p.firstUse
	if u == nil {
		return nil
	}
	all := u.withRecords()
	for name, address := range u.others {
		addIfFirst(all, name, address)
	}
	if err := p.saveFirstUse(all); err != nil {
		return err
	}
	maps.Copy(u.inProcess, all)
	return nil
}

// saveFirstUse writes the first addresses to the file. It fails only if one from the record stays unsaved.
func (p *Plan) saveFirstUse(all state.Destinations) error {
	u := p.firstUse
	err := u.save(all)
	unsaved := slices.IndexFunc(u.fromRecord, func(d adapter.Destination) bool { return u.saved[d.Name] == "" })
	if err == nil || unsaved < 0 { // Any address that a later record names will have to be saved in its turn.
		return nil
	}
	key := p.Jobs[0].addressKey(u.fromRecord[unsaved])
	err = fmt.Errorf("%s: cannot save the first address of this host's credentials, so the record could "+
		"later send them elsewhere (%w): give %s on the command line, or a state_dir that can be written", key, err, key)
	if state.IsFull(err) {
		return err
	}
	return adapter.Mark(adapter.ErrConfig, err)
}

// rememberAddressesOfCommand is RememberAddresses for a command. An address that its own words give is for this once.
func (p *Plan) rememberAddressesOfCommand() error {
	if p.firstUse == nil || len(p.Problems) > 0 {
		return nil
	}
	return p.saveFirstUse(p.firstUse.withRecords())
}
