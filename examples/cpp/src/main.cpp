// Fills a uniform block that is declared only in GLSL, and push constants that are declared on both sides.
#include <array>
#include <iostream>

#include "contract.hpp"

// Without the `alignas`, the build fails: the shader reads `origin` at offset 16.
struct DrawConstants {
    float scale = 1.0F;
    alignas(16) std::array<float, 3> origin{};
};

int main() {
    gpu::SkinUBO skin;
    skin.jointCount = gpu::MAX_JOINTS;
    skin.offset = {0.0F, 1.0F, 0.0F};
    skin.joints.fill({{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}});

    // The struct's own bytes are what to copy into the uniform buffer.
    std::cout << skin.jointCount << " joints: " << sizeof skin << " bytes for set " << gpu::SkinUBO::SET
              << ", binding " << gpu::SkinUBO::BINDING << '\n';

    const DrawConstants draw;
    std::cout << sizeof draw << " bytes of push constants, at a scale of " << draw.scale << '\n';
}
