// Declares tinygltf's document, so that no header has to include the library, which is slow to compile.
#pragma once

namespace tinygltf {

class Model;

}  // namespace tinygltf
