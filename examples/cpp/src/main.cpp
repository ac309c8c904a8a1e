// Fills a uniform block that is declared only in GLSL.
#include <iostream>

#include "contract.hpp"

int main() {
    gpu::SkinUBO skin;
    skin.jointCount = gpu::MAX_JOINTS;
    skin.offset = {0.0F, 1.0F, 0.0F};
    skin.joints.fill({{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}});

    // The struct's own bytes are what to copy into the uniform buffer.
    std::cout << skin.jointCount << " joints: " << sizeof skin << " bytes for set " << gpu::SkinUBO::SET
              << ", binding " << gpu::SkinUBO::BINDING << '\n';
}
