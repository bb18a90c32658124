package disk

import "encoding/json"

// maxStateBytes allows for the largest state file, which holds a cloud job's whole answer.
const maxStateBytes = 128 << 20

// Load reads one of Spillway's own JSON files. After an error the value is the zero one.
func Load[T any](path string) (value T, err error) {
	data, err := Read(path, maxStateBytes)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return *new(T), err
	}
	return value, nil
}

// Store writes what Load reads, as [Write] does and for the owner alone.
func Store[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Write(path, data, 0o600)
}
