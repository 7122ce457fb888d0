package object

import "time"

// Names of objects that every queue manager starts with.
const (
	CommandQueue         = "SYSTEM.ADMIN.COMMAND.QUEUE"
	ChannelInitQueue     = "SYSTEM.CHANNEL.INITQ"
	SystemDeadLetters    = "SYSTEM.DEAD.LETTER.QUEUE"
	DefaultModelQueue    = "SYSTEM.DEFAULT.MODEL.QUEUE"
	DurableModelQueue    = "SYSTEM.DURABLE.MODEL.QUEUE"
	NonDurableModelQueue = "SYSTEM.NDURABLE.MODEL.QUEUE"
	BaseTopic            = "SYSTEM.BASE.TOPIC"
	DefaultAuthInfo      = "SYSTEM.DEFAULT.AUTHINFO.IDPWOS"
)

// Defaults returns the objects of a queue manager created now, with its own
// definition first. With dev it adds the objects that IBM's developer image has.
func Defaults(qmgrName string, dev bool) []Definition {
	now := time.Now()
	stamp := now.Format("_" + DateLayout + "_" + TimeLayout)
	manager := New(QMgr, qmgrName).
		WithText(QMgrID, qmgrName[:min(len(qmgrName), QMgrID.Length-len(stamp))]+stamp).
		WithText(DeadLetterQueue, SystemDeadLetters).
		WithText(ConnectionAuth, DefaultAuthInfo)
	all := append([]Definition{manager}, systemObjects()...)
	if dev {
		all[0] = manager.WithText(DeadLetterQueue, "DEV.DEAD.LETTER.QUEUE").WithText(ConnectionAuth, "DEV.AUTHINFO")
		all = append(all, developerObjects()...)
	}
	for i, d := range all {
		all[i] = d.Created(now)
	}
	return all
}

// roomy lifts the limits of a queue that holds messages meant for others,
// which must not be refused for want of room.
func roomy(d Definition) Definition {
	return d.WithInt(MaxDepth, LargestDepth).WithInt(MaxMessageLength, LargestMessage)
}

func systemObjects() []Definition {
	all := []Definition{
		New(LocalQueue, CommandQueue).WithInt(DefaultPersistence, No).WithText(Description, "PCF commands"),
		New(LocalQueue, ChannelInitQueue).WithInt(DefaultPersistence, No).WithText(Description, "Trigger messages that start channels"),
		New(LocalQueue, "SYSTEM.DEFAULT.INITIATION.QUEUE").WithInt(DefaultPersistence, No).WithText(Description, "Trigger messages"),
		roomy(New(LocalQueue, SystemDeadLetters)).WithText(Description, "Messages that could not be delivered"),
		roomy(New(ModelQueue, DurableModelQueue)).WithInt(DefinitionType, PermanentDynamic).WithText(Description, "Model for durable subscriptions"),
		roomy(New(ModelQueue, NonDurableModelQueue)).WithText(Description, "Model for non-durable subscriptions"),
		New(ModelQueue, "SYSTEM.JMS.TEMPQ.MODEL").WithText(Description, "Model for JMS temporary queues"),
		roomy(New(ModelQueue, "SYSTEM.MQSC.REPLY.QUEUE")).WithText(Description, "Model for replies to MQSC commands"),
		roomy(New(ModelQueue, "SYSTEM.MQEXPLORER.REPLY.MODEL")).WithText(Description, "Model for replies to administration tools"),
		New(ServerConnChannel, "SYSTEM.AUTO.SVRCONN"),
		New(Topic, BaseTopic).WithText(Description, "Settings that every topic inherits").
			WithInt(DefaultPersistence, Yes).WithInt(DefaultPriority, 0).WithInt(DefaultPutResponse, ResponseSync).
			WithInt(Publish, TopicAllowed).WithInt(Subscribe, TopicAllowed).WithInt(DurableSubscriptions, DurableYes).
			WithText(DurableModel, DurableModelQueue).WithText(NonDurableModel, NonDurableModelQueue).
			WithInt(PersistentDelivery, DeliverToDurable).WithInt(NonPersistentDelivery, DeliverToAvailable).
			WithInt(UseDeadLetterQueue, DeadLettersYes),
	}
	for _, t := range Types() {
		if t.Template() != "" {
			all = append(all, New(t, t.Template()))
		}
	}
	return all
}

func developerObjects() []Definition {
	return []Definition{
		New(LocalQueue, "DEV.QUEUE.1"),
		New(LocalQueue, "DEV.QUEUE.2"),
		New(LocalQueue, "DEV.QUEUE.3"),
		roomy(New(LocalQueue, "DEV.DEAD.LETTER.QUEUE")),
		New(ModelQueue, "DEV.APP.MODEL.QUEUE"),
		New(Topic, "DEV.BASE.TOPIC").WithText(TopicString, "dev/"),
		New(AuthInfo, "DEV.AUTHINFO"),
		New(ServerConnChannel, "DEV.ADMIN.SVRCONN"),
		New(ServerConnChannel, "DEV.APP.SVRCONN").WithText(MCAUser, "app"),
	}
}
