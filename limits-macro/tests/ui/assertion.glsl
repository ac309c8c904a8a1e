// @assert MAX_MORPH_TARGETS % 4 == 0, "weights are packed four to a vec4"
const int MAX_MORPH_TARGETS = 9;
