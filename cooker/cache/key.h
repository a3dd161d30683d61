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
    /// In hex.
    std::string finish();

private:
    std::shared_ptr<void> context_;
};

std::string sha256(std::string_view bytes);

/// Everything that a result depends on, as labelled fields. Two transcripts show why their keys differ.
struct Transcript {
    struct Field {
        std::string label;
        std::string value;
    };

    std::vector<Field> fields;

    void add(std::string label, std::string value) { fields.push_back({std::move(label), std::move(value)}); }
    std::string key() const;
};

}  // namespace kiln
