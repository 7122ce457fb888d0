groups:
  - name: waybill
    rules:
      - alert: WaybillDown
        expr: up{job="waybill"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer a scrape."
      - alert: WaybillNotServing
        expr: max by (qmgr) (waybill_serving) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.qmgr }} takes clients. Run waybill group status."
      - alert: WaybillDiskFull
        expr: waybill_store_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.qmgr }} refuses puts for lack of disk space."
      - alert: WaybillDiskFilling
        expr: predict_linear(waybill_store_room_bytes[30m], 4 * 3600) < 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "At this rate the disk of {{ $labels.qmgr }} is full within four hours."
      - alert: WaybillQueueFilling
        expr: waybill_queue_depth > 0.8 * waybill_queue_max_depth
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} on {{ $labels.qmgr }} is over 80% of its MAXDEPTH."
      - alert: WaybillQueueUnread
        expr: waybill_queue_oldest_message_age_seconds > 900 and waybill_queue_readers == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} on {{ $labels.qmgr }} has old messages and no reader."
      - alert: WaybillDeadLetters
        expr: waybill_dead_letters > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.qmgr }} holds dead letters. Run waybill dlq list."
      - alert: WaybillChannelStuck
        expr: waybill_channel_problems > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Channel {{ $labels.channel }} on {{ $labels.qmgr }} moves no messages. Run waybill doctor."
      - alert: WaybillLongTransaction
        expr: waybill_oldest_transaction_age_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: "A client of {{ $labels.qmgr }} has not committed for ten minutes. Run waybill doctor."
      - alert: WaybillInDoubt
        expr: waybill_xa_in_doubt > 0 and changes(waybill_xa_in_doubt[10m]) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "An XA branch on {{ $labels.qmgr }} awaits its decision."
      - alert: WaybillReplicaDown
        expr: waybill_replica_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node }} of {{ $labels.qmgr }} could not take over."
