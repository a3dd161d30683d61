#include "cache/key.h"

// OpenSSL's deprecated SHA-256 functions are used on purpose. Its EVP interface first reads a configuration and sets up
// providers, which takes longer than a whole cache hit.
#define OPENSSL_API_COMPAT 0x10100000L
#include <openssl/sha.h>

#include <array>
#include <utility>

#include "runtime/checksum.h"

namespace kiln {
namespace {

SHA256_CTX* asSha256Context(const std::shared_ptr<void>& context) { return static_cast<SHA256_CTX*>(context.get()); }

}  // namespace

Sha256::Sha256() : context_(std::make_shared<SHA256_CTX>()) { SHA256_Init(asSha256Context(context_)); }

void Sha256::add(std::span<const std::byte> bytes) {
    SHA256_Update(asSha256Context(context_), bytes.data(), bytes.size());
}

std::string Sha256::finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256_Final(digest.data(), asSha256Context(context_));
    return runtime::toHex(std::as_bytes(std::span(digest)));
}

std::string sha256(std::string_view bytes) {
    Sha256 hash;
    hash.add(runtime::bytesOf(bytes));
    return hash.finish();
}

void Transcript::add(std::string label, std::string value) { fields.push_back({std::move(label), std::move(value)}); }

std::string Transcript::key() const {
    runtime::ByteWriter bytes;
    for (const Field& field : fields) {
        bytes.text(field.label);
        bytes.text(field.value);
    }
    return sha256(runtime::textOf(bytes.bytes()));
}

}  // namespace kiln
