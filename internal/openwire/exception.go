package openwire

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
)

// jmsClass is the simple name of an exception class in the JMS package.
type jmsClass string

const (
	generalFailure        jmsClass = "JMSException"
	illegalState          jmsClass = "IllegalStateException"
	invalidClientID       jmsClass = "InvalidClientIDException"
	invalidDestination    jmsClass = "InvalidDestinationException"
	invalidSelector       jmsClass = "InvalidSelectorException"
	resourceAllocation    jmsClass = "ResourceAllocationException"
	transactionRolledBack jmsClass = "TransactionRolledBackException"
)

// jmsError is a failure that the client should see as a certain class.
type jmsError struct {
	class jmsClass
	error
}

func (class jmsClass) errorf(format string, args ...any) error {
	return jmsError{class, fmt.Errorf(format, args...)}
}

func (e jmsError) Unwrap() error { return e.error }

// xaCode is the error code of an XAException.
type xaCode int

const (
	xaRolledBack    xaCode = 100
	xaUnknownBranch xaCode = -4
	xaProtocol      xaCode = -6
	xaUnavailable   xaCode = -7
)

type xaError struct {
	code xaCode
	error
}

func unsupported(feature, advice string) error {
	return object.Errorf(object.FunctionNotSupported, "Waybill does not support %s: %s", feature, advice)
}

func missing(field string) error { return illegalState.errorf("the command has no %s", field) }

// An error may quote a client's text, and must still fit in a string field.
const maxExceptionText = 4096

// exceptionFor words err as the exception that a client builds and throws.
func exceptionFor(err error, jmsPackage string) *wire.Exception {
	text := err.Error()
	text = strings.ToValidUTF8(text[:min(len(text), maxExceptionText)], "")
	if xa, ok := errors.AsType[xaError](err); ok {
		return &wire.Exception{Class: "javax.transaction.xa.XAException", Message: text + "; xaErrorCode:" + strconv.Itoa(int(xa.code))}
	}
	if errors.Is(err, object.NotAuthorized) {
		return &wire.Exception{Class: "java.lang.SecurityException", Message: text}
	}
	return &wire.Exception{Class: jmsPackage + string(classOf(err)), Message: text}
}

func classOf(err error) jmsClass {
	if classed, ok := errors.AsType[jmsError](err); ok {
		return classed.class
	}
	switch object.ReasonOf(err) {
	case object.UnknownObjectName, object.UnknownAliasBaseQueue, object.UnknownRemoteQMgr, object.QueueDeleted,
		object.ObjectNameError, object.NameError, object.TopicStringError, object.NoSubscription:
		return invalidDestination
	case object.SelectorSyntaxError:
		return invalidSelector
	case object.QueueFull, object.QueueSpaceNotAvailable, object.StorageMediumFull:
		return resourceAllocation
	}
	return generalFailure
}

// jmsPackageOf returns the package of a client's JMS classes, with its last dot.
func jmsPackageOf(providerVersion string) string {
	major, _, _ := strings.Cut(providerVersion, ".")
	if n, err := strconv.Atoi(major); err == nil && n >= 6 {
		return "jakarta.jms."
	}
	return "javax.jms."
}
