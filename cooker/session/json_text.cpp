#include "session/json_text.h"

#include <nlohmann/json.hpp>

namespace kiln::session {
namespace {

std::string indentedJsonText(const nlohmann::json& json) {
    return json.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string lockFileText(const DigestsByVariant& digests, int version) {
    nlohmann::json lock;
    lock["assets"] = digests;
    lock["kilnLock"] = version;
    return indentedJsonText(lock) + "\n";
}

std::string quoteForJson(const std::string& text) { return indentedJsonText(nlohmann::json(text)); }

}  // namespace kiln::session
