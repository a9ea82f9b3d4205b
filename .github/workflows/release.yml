# Publishes the archives, the packages and the image when a tag such as v1.2.0 is pushed.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The tag is the source's version
        run: |
          number=$(cat internal/version/VERSION)
          if [[ ${GITHUB_REF_NAME%%-*} != "v$number" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but internal/version/VERSION says $number."
            exit 1
          fi
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          check-latest: true
      - run: go test -timeout 30m ./...

  image:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build and push the image
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx create --use
          docker buildx build --push --file containers/Dockerfile \
            --platform linux/amd64,linux/arm64 \
            --build-arg "VERSION=$version" \
            --label "org.opencontainers.image.version=$version" \
            --tag "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/lc_adapter:$version" .

  # This comes last, so that no release is announced without its image.
  archives-and-packages:
    needs: image
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          check-latest: true
          cache: false
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
