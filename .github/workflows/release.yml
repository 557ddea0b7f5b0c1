# Needs the secret STEADY_SIGNING_KEY, and STEADY_SIGNING_PASSPHRASE if that key has one. See docs/install.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # The archives carry this very Node.
  NODE_VERSION: 20.20.2

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ env.NODE_VERSION }}
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm run release
      - name: Take the tour from the archive
        run: |
          unzip -q release/*.zip -d "$RUNNER_TEMP/unpacked"
          "$RUNNER_TEMP/unpacked/steady" demo
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.runner }}
          path: release/*.zip
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ env.NODE_VERSION }}
      # Before the key is at hand, and with no dependency's install script.
      - run: npm ci --include=dev --ignore-scripts
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
          path: release
      - name: Add the earlier versions, which lock files still name
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tags=$(gh release list --exclude-drafts --limit 1000 --json tagName --jq '.[].tagName')
          for tag in $tags; do
            gh release download "$tag" --pattern 'terraform-provider-steady_*.zip' --dir release
          done
      - name: Sign, and build the site
        env:
          STEADY_SIGNING_KEY: ${{ secrets.STEADY_SIGNING_KEY }}
          STEADY_SIGNING_PASSPHRASE: ${{ secrets.STEADY_SIGNING_PASSPHRASE }}
        run: |
          trap 'rm -f "$RUNNER_TEMP/key.asc"' EXIT
          printenv STEADY_SIGNING_KEY > "$RUNNER_TEMP/key.asc"
          npm run release -- --no-build --key "$RUNNER_TEMP/key.asc"
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: release/site
          include-hidden-files: true
      - name: Publish this version's files
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes release/*_"${GITHUB_REF_NAME#v}"_*
