// The JSON that a session writes. Only json_text.cpp includes the JSON library, which is slow to compile.
#pragma once

#include <map>
#include <string>

namespace kiln::session {

using DigestsByOutput = std::map<std::string, std::string>;
using DigestsByVariant = std::map<std::string, DigestsByOutput>;

std::string lockFileText(const DigestsByVariant& digests, int version);

/// Bytes that are not valid UTF-8 are replaced.
std::string quoteForJson(const std::string& text);

}  // namespace kiln::session
