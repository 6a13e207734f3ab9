package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// functions are those of the language that neither loop nor read the real clock.
var functions = strings.Fields("abs ceil float floor hasPrefix hasSuffix int len log2 lower max min round string upper")

// shortResources may follow a dot. Any other name goes in brackets, so that a
// slip in one of these is caught.
var shortResources = []string{"cpu", "memory", "gpu", "pods"}

// A mention is a variable that an expression uses.
type mention struct {
	// name is the whole path, such as "node.free.cpu".
	name, resource string
	variable
}

// A joiner turns each path, such as node.free.cpu, into one name. An expression
// can then read nothing but what it spells out, which is how its inputs are known.
type joiner struct {
	source    []rune
	variables map[string]variable
	resources map[string]mention
}

func newJoiner(source string) *joiner {
	return &joiner{[]rune(source), variables(), map[string]mention{}}
}

// Visit is called for a path's parts from left to right.
func (j *joiner) Visit(node *ast.Node) {
	member, ok := (*node).(*ast.MemberNode)
	if !ok {
		return
	}
	left, isName := member.Node.(*ast.IdentifierNode)
	right, isText := member.Property.(*ast.StringNode)
	if !isName || !isText {
		return
	}
	path, v := left.Value+"."+right.Value, j.variables[left.Value]
	if v.vector == nil && len(j.fields(left.Value)) == 0 {
		return
	}
	quoted := strings.ContainsRune("\"'`", j.source[right.Location().From])
	if v.vector != nil && (quoted || slices.Contains(shortResources, right.Value)) {
		j.resources[path] = mention{path, right.Value, v}
	}
	joined := &ast.IdentifierNode{Value: path}
	joined.SetLocation(left.Location())
	*node = joined
}

// fields returns the variables of a subject, such as "node".
func (j *joiner) fields(subject string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.variables)), func(name string) bool {
		return !strings.HasPrefix(name, subject+".")
	})
}

// A census lists what a joined expression mentions, up to its first mistake.
type census struct {
	*joiner
	sees     scope
	names    []*ast.IdentifierNode
	declared []string
	mistake  *file.Error
}

func findMentions(source string, sees scope) ([]mention, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	c := &census{joiner: newJoiner(source), sees: sees}
	ast.Walk(&tree.Node, c.joiner)
	ast.Walk(&tree.Node, c)
	var mentions []mention
	for _, name := range c.names {
		known := slices.ContainsFunc(mentions, func(m mention) bool { return m.name == name.Value })
		if !known && !slices.Contains(c.declared, name.Value) {
			mentions = append(mentions, c.resolve(name))
		}
	}
	if c.mistake != nil {
		return nil, c.mistake.Bind(tree.Source)
	}
	return mentions, nil
}

func (c *census) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		c.names = append(c.names, n)
	case *ast.VariableDeclaratorNode:
		if _, taken := c.variables[n.Name]; taken || len(c.fields(n.Name)) > 0 || n.Name == "$env" {
			c.refuse(n, "%s is taken; choose another name", n.Name)
		}
		c.declared = append(c.declared, n.Name)
	case *ast.BuiltinNode:
		if !slices.Contains(functions, n.Name) {
			c.refuse(n, "%s is not available; the functions are %s", n.Name, strings.Join(functions, ", "))
		}
	case *ast.CallNode:
		c.refuse(n.Callee, "unknown function %s; the functions are %s", n.Callee, strings.Join(functions, ", "))
	case *ast.BinaryNode:
		if n.Operator == ".." {
			c.refuse(n, "ranges are not available; compare with <= and >=")
		}
	}
}

func (c *census) resolve(name *ast.IdentifierNode) mention {
	m, isResource := c.resources[name.Value]
	if !isResource {
		m = mention{name: name.Value, variable: c.variables[name.Value]}
	}
	parts := strings.Split(name.Value, ".")
	vector := strings.Join(parts[:min(2, len(parts))], ".")
	switch fields := c.fields(parts[0]); {
	case m.scope > c.sees && m.scope == choiceScope:
		c.refuse(name, "%s is known only in bestNode", name.Value)
	case m.scope > c.sees:
		c.refuse(name, "%s is not known here, since jobs are ordered before any pod or node is chosen", name.Value)
	case isResource || m.get != nil:
	case c.variables[vector].vector != nil:
		c.refuse(name, `%s needs a resource: .%s, or any in brackets, as in ["rdma/hca"]`, vector, strings.Join(shortResources, ", ."))
	case len(fields) > 0:
		c.refuse(name, "unknown name %s; there are %s", name.Value, strings.Join(fields, ", "))
	default:
		c.refuse(name, "unknown name %s; names start with pod, job, queue or node, and text needs quotes", name.Value)
	}
	return m
}

func (c *census) refuse(at ast.Node, format string, args ...any) {
	if c.mistake == nil {
		c.mistake = &file.Error{Location: at.Location(), Message: fmt.Sprintf(format, args...)}
	}
}
