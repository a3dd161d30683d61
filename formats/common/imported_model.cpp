#include "common/imported_model.h"

#include "runtime/checksum.h"
#include "runtime/manifest.h"

namespace kiln::formats {

void ImportedMaterial::identify() {
    // A manifest spells out every value of a material, so a manifest with only this material describes it fully.
    std::vector<runtime::StoredOutput> outputs(1);
    outputs[0].output.materials.push_back(values);
    std::string description = runtime::encodeManifest(outputs);

    if (defined) {
        description += "defined";
    }
    for (const auto& [key, bytes] : textures) {
        description += key + runtime::fingerprint(runtime::bytesOf(bytes));
    }
    identity = runtime::fingerprint(runtime::bytesOf(description));
}

}  // namespace kiln::formats
