package object

import (
	"encoding/hex"
	"errors"
	"fmt"
	"testing"
)

func TestNamesNumbersAndKeysAreUniqueWithinAType(t *testing.T) {
	for _, typ := range Types() {
		for _, a := range typ.Attrs() {
			if typ.AttrByName(a.Name) != a || typ.AttrByNumber(a.Number(typ)) != a || attrsByKey[typ][a.key] != a {
				t.Errorf("%s: %s shares its name, number or key", typ, a)
			}
		}
	}
}

func TestEveryDefaultIsValidAndReadsBack(t *testing.T) {
	for _, typ := range Types() {
		for _, a := range typ.Attrs() {
			if a.Doc == "" {
				t.Errorf("%s has no description", a)
			}
			if !a.Settable() {
				continue
			}
			want := a.Default(typ)
			if err := a.Check(typ, want); err != nil {
				t.Errorf("%s: %v", typ, err)
			}
			if got, err := a.Parse(a.Format(want)); err != nil || !got.Equal(want) {
				t.Errorf("%s %s: read %v, %v; want %v", typ, a, got, err, want)
			}
		}
	}
}

func TestDefinitionsAreImmutable(t *testing.T) {
	first := New(LocalQueue, "Q").WithInt(MaxDepth, 1)
	second := first.WithInt(MaxDepth, 2).WithText(Description, "two")
	if first.Int(MaxDepth) != 1 || first.Text(Description) != "" || second.Int(MaxDepth) != 2 {
		t.Errorf("first is %v and second is %v", first, second)
	}
}

func TestTargetClientSpellsPropertyControl(t *testing.T) {
	q := New(LocalQueue, "Q").WithInt(TargetClient, 1)
	if q.Int(PropertyControl) != PropertiesNone || q.Int(TargetClient) != 1 {
		t.Errorf("TARGCLNT(1) gave PROPCTL %d", q.Int(PropertyControl))
	}
	if q = q.WithInt(TargetClient, 0); !q.Equal(New(LocalQueue, "Q")) {
		t.Errorf("TARGCLNT(0) gave PROPCTL %d", q.Int(PropertyControl))
	}
}

func TestModelBecomesDynamicQueue(t *testing.T) {
	q := New(ModelQueue, "M").WithInt(MaxDepth, 7).As(LocalQueue).Named("AMQ.1")
	if q.Int(MaxDepth) != 7 || q.Int(DefinitionType) != TemporaryDynamic || q.Int(QueueType) != 1 || q.Text(QueueName) != "AMQ.1" {
		t.Errorf("got %v", q)
	}
}

func TestStoredFormIsStable(t *testing.T) {
	d := New(LocalQueue, "Q").WithText(Description, "hi").WithInt(MaxDepth, 1)
	const want = "0201511e02ba1f026869"
	if b, _ := d.MarshalBinary(); hex.EncodeToString(b) != want {
		t.Errorf("stored as %x, want %s", b, want)
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	extra := []Definition{
		New(Namelist, "N").With(Names, Value{List: []string{"A", "B"}}),
		New(SenderChannel, "C").With(MessageCompression, Value{Ints: []int{1, 2}}),
	}
	for _, d := range append(Defaults("QM1", true), extra...) {
		b, _ := d.MarshalBinary()
		var read Definition
		if err := read.UnmarshalBinary(b); err != nil || !read.Equal(d) {
			f.Errorf("%s read back as %v, %v", d.Name, read, err)
		}
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second Definition
		if first.UnmarshalBinary(data) != nil {
			return
		}
		b, _ := first.MarshalBinary()
		if err := second.UnmarshalBinary(b); err != nil || !second.Equal(first) {
			t.Errorf("%v read back as %v, %v", first, second, err)
		}
	})
}

func TestReasonSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("put: %w", Errorf(QueueFull, "queue %s is full", "Q"))
	if ReasonOf(err) != QueueFull || !errors.Is(err, QueueFull) || DetailOf(err) != "queue Q is full" {
		t.Errorf("lost the reason or detail of %v", err)
	}
	if got, want := err.Error(), "put: queue Q is full (2053 MQRC_Q_FULL)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if ReasonOf(nil) != None || ReasonOf(errors.New("plain")) != UnexpectedError {
		t.Error("wrong reason for an error that has none")
	}
}
