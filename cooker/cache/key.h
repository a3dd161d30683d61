// Cache keys: SHA-256, and the transcripts that it is applied to.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kiln {

class Sha256 {
public:
    Sha256();
    void add(std::span<const std::byte> bytes);
    /// Returns the digest in hex.
    std::string finish();

private:
    std::shared_ptr<void> context_;  ///< A SHA256_CTX, untyped to keep OpenSSL out of this header.
};

/// Returns the digest in hex.
std::string sha256(std::string_view bytes);

/// Everything that a result depends on, as labelled fields. Two transcripts show why their keys differ.
struct Transcript {
    struct Field {
        std::string label;
        std::string value;
    };

    std::vector<Field> fields;

    void add(std::string label, std::string value);
    std::string key() const;
};

}  // namespace kiln
