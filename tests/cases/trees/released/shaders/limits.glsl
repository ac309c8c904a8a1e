const int MAX_LIGHTS = 8;
const int MODE_ADD = 1;
const int VALID_SPOT = 2;
