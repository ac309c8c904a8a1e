constexpr int kMaxLights = 8;
