#include "eval/profile.h"

#include <algorithm>

namespace kiln {

void Profile::add(std::string name, const char* category, Clock::time_point started) {
    const Clock::time_point ended = Clock::now();
    const std::lock_guard lock(mutex_);
    const auto known = std::find(threads_.begin(), threads_.end(), std::this_thread::get_id());
    const auto thread = static_cast<std::size_t>(known - threads_.begin());
    if (thread == threads_.size()) {
        threads_.push_back(std::this_thread::get_id());
    }
    spans_.push_back({std::move(name), category, started - created_, ended - started, thread});
}

std::vector<Profile::Span> Profile::spans() const {
    const std::lock_guard lock(mutex_);
    return spans_;
}

ProfileScope::ProfileScope(Profile* profile, const std::string& name, const char* category)
    : profile_(profile), category_(category) {
    if (profile != nullptr) {
        name_ = name;
    }
}

ProfileScope::~ProfileScope() {
    if (profile_ != nullptr) {
        profile_->add(std::move(name_), category_, started_);
    }
}

}  // namespace kiln
