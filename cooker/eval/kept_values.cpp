#include "eval/kept_values.h"

namespace kiln {
namespace {

/// Roughly what a value takes beside its columns. Counting it also bounds the number of empty values.
constexpr std::uint64_t bytesBesideColumns = 2048;

std::uint64_t keptBytesOf(const KeptValue& value) {
    std::uint64_t bytes = 0;
    for (const Value& frame : value.frames) {
        bytes += frame.bytes() + bytesBesideColumns;
    }
    return bytes;
}

}  // namespace

bool canBeKept(const Value& value) { return value.field() == nullptr; }

KeptValuePtr KeptValues::find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = byKey_.find(key);
    if (found == byKey_.end()) {
        return nullptr;
    }
    newestFirst_.splice(newestFirst_.begin(), newestFirst_, found->second);
    return found->second->value;
}

void KeptValues::keep(const std::string& key, const KeptValuePtr& value) {
    const std::uint64_t bytes = keptBytesOf(*value);
    const std::lock_guard lock(mutex_);
    if (bytes > budget_ || byKey_.contains(key)) {
        return;
    }
    while (bytes_ + bytes > budget_) {
        const Entry& oldest = newestFirst_.back();
        bytes_ -= oldest.bytes;
        byKey_.erase(oldest.key);
        newestFirst_.pop_back();
    }
    newestFirst_.push_front({key, value, bytes});
    byKey_[key] = newestFirst_.begin();
    bytes_ += bytes;
}

void KeptValues::clear() {
    const std::lock_guard lock(mutex_);
    byKey_.clear();
    newestFirst_.clear();
    bytes_ = 0;
}

std::uint64_t KeptValues::bytes() const {
    const std::lock_guard lock(mutex_);
    return bytes_;
}

}  // namespace kiln
