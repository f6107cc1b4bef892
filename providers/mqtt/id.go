package mqtt

import "encoding/json"

// idOf gives the string or number at the end of a path through JSON objects. The
// two are alike, since a pipeline may turn one into the other.
func idOf(value json.RawMessage, path []string) (id string, found bool) {
	for _, name := range path {
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &object) != nil {
			return "", false
		}
		value = object[name]
	}
	switch {
	case len(value) == 0:
		return "", false
	case value[0] == '"':
		err := json.Unmarshal(value, &id)
		return id, err == nil && id != ""
	default:
		return string(value), value[0] == '-' || ('0' <= value[0] && value[0] <= '9')
	}
}

// withID sets an ID in a JSON object. Whatever else is in the way is replaced.
func withID(value json.RawMessage, path []string, id string) (json.RawMessage, error) {
	if len(path) == 0 {
		return json.Marshal(id)
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) != nil || object == nil {
		object = map[string]json.RawMessage{}
	}
	inner, err := withID(object[path[0]], path[1:], id)
	if err != nil {
		return nil, err
	}
	object[path[0]] = inner
	return json.Marshal(object)
}
