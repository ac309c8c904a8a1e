const int BIT = 1 << 32;
const int COUNT = BIT + 1;
struct Item { vec4 values[COUNT]; };
layout(binding = 0) buffer Items { Item items[]; };
