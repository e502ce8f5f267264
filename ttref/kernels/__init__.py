"""All compiled code: arrays and integers in, arrays and integers out. Callers check the input."""
