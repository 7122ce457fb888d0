package wire

// Exception is a Java exception. Its class is only ever text: nothing is looked
// up or built from it.
type Exception struct {
	Class   string
	Message string
}

// Response says that a command succeeded.
type Response struct {
	Header
	// Request is the CommandID of the command that it answers.
	Request int32
}

// Type implements Structure.
func (*Response) Type() Type { return TypeResponse }

func (r *Response) fields(c *coder) {
	r.Header.fields(c)
	c.int32(&r.Request)
}

// ExceptionResponse says that a command failed.
type ExceptionResponse struct {
	Response
	Exception *Exception
}

// Type implements Structure.
func (*ExceptionResponse) Type() Type { return TypeExceptionResponse }

func (r *ExceptionResponse) fields(c *coder) {
	r.Response.fields(c)
	c.exception(&r.Exception)
}

// DataArrayResponse answers with a list.
type DataArrayResponse struct {
	Response
	Data []Structure
}

// Type implements Structure.
func (*DataArrayResponse) Type() Type { return TypeDataArrayResponse }

func (r *DataArrayResponse) fields(c *coder) {
	r.Response.fields(c)
	array(c, &r.Data)
}

// IntegerResponse answers with a number.
type IntegerResponse struct {
	Response
	Result int32
}

// Type implements Structure.
func (*IntegerResponse) Type() Type { return TypeIntegerResponse }

func (r *IntegerResponse) fields(c *coder) {
	r.Response.fields(c)
	c.int32(&r.Result)
}
