version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        leaves:
          files: ["**/internal/bulk/**", "**/internal/object/**", "**/internal/vfs/**", "**/internal/journal/**", "**/internal/tcp/**", "**/internal/topic/**", "**/internal/tagged/**", "**/internal/varcodec/**", "!$test"]
          list-mode: lax
          deny: &project
            - { pkg: github.com/waybillmq/waybill, desc: imports point down the picture in docs/architecture.md }
          allow:
            - github.com/waybillmq/waybill/internal/varcodec
            - github.com/waybillmq/waybill/internal/vfs
        codecs:
          files: ["**/internal/mqwire/**", "**/internal/msgcodec/**", "**/internal/selector/**", "**/internal/auth/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/internal/bulk
            - github.com/waybillmq/waybill/message
            - github.com/waybillmq/waybill/internal/object
            - github.com/waybillmq/waybill/internal/varcodec
            - github.com/waybillmq/waybill/internal/msgcodec
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/message
            - github.com/waybillmq/waybill/internal/journal
            - github.com/waybillmq/waybill/internal/msgcodec
            - github.com/waybillmq/waybill/internal/varcodec
            - github.com/waybillmq/waybill/internal/vfs
        replica:
          files: ["**/internal/replica/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/internal/bulk
            - github.com/waybillmq/waybill/internal/tcp
            - github.com/waybillmq/waybill/internal/journal
            - github.com/waybillmq/waybill/internal/store
            - github.com/waybillmq/waybill/internal/varcodec
            - github.com/waybillmq/waybill/internal/vfs
        core:
          files: ["**/internal/qmgr/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/message
            - github.com/waybillmq/waybill/internal/auth
            - github.com/waybillmq/waybill/internal/journal
            - github.com/waybillmq/waybill/internal/msgcodec
            - github.com/waybillmq/waybill/internal/object
            - github.com/waybillmq/waybill/internal/secure
            - github.com/waybillmq/waybill/internal/selector
            - github.com/waybillmq/waybill/internal/store
            - github.com/waybillmq/waybill/internal/topic
            - github.com/waybillmq/waybill/internal/varcodec
            - github.com/waybillmq/waybill/internal/vfs
        svrconn:
          files: ["**/internal/svrconn/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/internal/tcp
            - github.com/waybillmq/waybill/message
            - github.com/waybillmq/waybill/internal/mqwire
            - github.com/waybillmq/waybill/internal/object
            - github.com/waybillmq/waybill/internal/qmgr
            - github.com/waybillmq/waybill/internal/topic
        openwire:
          files: ["**/internal/openwire/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/internal/bulk
            - github.com/waybillmq/waybill/internal/tcp
            - github.com/waybillmq/waybill/message
            - github.com/waybillmq/waybill/internal/object
            - github.com/waybillmq/waybill/internal/openwire/wire
            - github.com/waybillmq/waybill/internal/qmgr
            - github.com/waybillmq/waybill/internal/tagged
            - github.com/waybillmq/waybill/internal/topic
        channel:
          files: ["**/internal/channel/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/waybillmq/waybill/internal/bulk
            - github.com/waybillmq/waybill/internal/tcp
            - github.com/waybillmq/waybill/message
            - github.com/waybillmq/waybill/internal/auth
            - github.com/waybillmq/waybill/internal/channel/sequence
            - github.com/waybillmq/waybill/internal/mqwire
            - github.com/waybillmq/waybill/internal/msgcodec
            - github.com/waybillmq/waybill/internal/object
            - github.com/waybillmq/waybill/internal/qmgr
            - github.com/waybillmq/waybill/internal/varcodec
        above-the-core:
          files: ["**/internal/admin/**", "**/internal/chores/**", "**/internal/doctor/**", "**/internal/rescue/**", "**/internal/local/**", "**/internal/web/**", "!$test"]
          deny:
            - { pkg: github.com/waybillmq/waybill/internal/svrconn, desc: only the root package knows the front ends }
            - { pkg: github.com/waybillmq/waybill/internal/openwire, desc: only the root package knows the front ends }
            - { pkg: github.com/waybillmq/waybill/internal/channel, desc: only the root package knows the front ends }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
