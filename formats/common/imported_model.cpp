#include "common/imported_model.h"

#include "runtime/checksum.h"
#include "runtime/manifest.h"

namespace kiln::formats {

void ImportedMaterial::identify() {
    std::string all = runtime::encodeManifest({{{.materials = {values}}, {}}}) + (defined ? "defined" : "");
    for (const auto& [key, bytes] : textures) {
        all += key + runtime::fingerprint(runtime::bytesOf(bytes));
    }
    identity = runtime::fingerprint(runtime::bytesOf(all));
}

}  // namespace kiln::formats
