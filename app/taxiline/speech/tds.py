FILE="tds.safetensors"
