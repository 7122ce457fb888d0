# One queue manager replicated on three nodes. Untested: this file has not been applied to a cluster.
# docs/container.md gives the secrets that it needs, and the command that founds the group.
apiVersion: v1
kind: Service
metadata:
  name: waybill
spec: # Only the leader is ready, so clients reach it alone.
  selector: {app: waybill}
  ports:
    - {name: mq, port: 1414}
    - {name: openwire, port: 61616}
    - {name: https, port: 9443}
---
apiVersion: v1
kind: Service
metadata:
  name: waybill-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: waybill}
  ports:
    - {name: peers, port: 9414}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: waybill
spec:
  serviceName: waybill-peers
  replicas: 3
  # A standby is never ready, so Kubernetes must not wait for that. To upgrade, delete one pod at a time.
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {app: waybill}
  template:
    metadata:
      labels: {app: waybill}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: waybill}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1001
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: waybill
          image: waybill # the name under which you pushed the image
          args:
            - --node=$(POD)
            - --peers=waybill-0=waybill-0.waybill-peers:9414
            - --peers=waybill-1=waybill-1.waybill-peers:9414
            - --peers=waybill-2=waybill-2.waybill-peers:9414
            - --peer-cert=/etc/waybill/peers/tls.crt
            - --peer-key=/etc/waybill/peers/tls.key
            - --peer-ca=/etc/waybill/peers/tls.crt
          env:
            - {name: MQ_QMGR_NAME, value: QM1}
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          livenessProbe:
            exec: {command: [chkmqhealthy]}
            timeoutSeconds: 5
          readinessProbe:
            exec: {command: [chkmqready]}
            periodSeconds: 1
            failureThreshold: 1
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /mnt/mqm}
            - {name: passwords, mountPath: /run/secrets, readOnly: true}
            - {name: peers, mountPath: /etc/waybill/peers, readOnly: true}
      volumes:
        - name: passwords
          secret: {secretName: waybill-passwords}
        - name: peers
          secret: {secretName: waybill-peers}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
