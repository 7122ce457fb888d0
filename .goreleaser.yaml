# "goreleaser release --snapshot --clean" builds everything into dist/ and publishes nothing.
version: 2
project_name: waybill

before:
  hooks:
    - packaging/completions
    - sh -c 'packaging/notices >THIRD-PARTY-NOTICES'

builds:
  - main: ./cmd/waybill
    env: [CGO_ENABLED=0]
    # The version comes from the tag, through the build information that Go records.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, THIRD-PARTY-NOTICES, README.md, CHANGELOG.md, docs, completions/*]

nfpms:
  - formats: [deb, rpm]
    description: Queue manager for programs written for IBM MQ or ActiveMQ
    homepage: https://github.com/waybillmq/waybill
    maintainer: The Waybill authors
    license: Apache-2.0
    section: net
    contents:
      - {src: packaging/waybill.service, dst: /usr/lib/systemd/system/waybill.service}
      - {src: packaging/waybill.env, dst: /etc/waybill/waybill.env, type: config|noreplace}
      - {dst: /etc/waybill/mqsc, type: dir}
      - {src: completions/waybill.bash, dst: /usr/share/bash-completion/completions/waybill}
      - {src: completions/waybill.fish, dst: /usr/share/fish/vendor_completions.d/waybill.fish}
      - {src: completions/waybill.zsh, dst: /usr/share/zsh/vendor-completions/_waybill, packager: deb}
      - {src: completions/waybill.zsh, dst: /usr/share/zsh/site-functions/_waybill, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/waybill/copyright}
      - {src: THIRD-PARTY-NOTICES, dst: /usr/share/doc/waybill/THIRD-PARTY-NOTICES}
      - {src: README.md, dst: /usr/share/doc/waybill/README.md}
      - {src: docs, dst: /usr/share/doc/waybill/docs, type: tree}
    scripts:
      postinstall: packaging/postinstall
      preremove: packaging/preremove

checksum:
  name_template: checksums.txt

changelog:
  disable: true
