#include "cache/key.h"

// The EVP interface first reads OpenSSL's configuration and sets up its providers, which takes longer than a cache hit.
#define OPENSSL_API_COMPAT 0x10100000L
#include <openssl/sha.h>

#include <array>

#include "runtime/checksum.h"

namespace kiln {
namespace {

SHA256_CTX* contextOf(const std::shared_ptr<void>& context) { return static_cast<SHA256_CTX*>(context.get()); }

}  // namespace

Sha256::Sha256() : context_(std::make_shared<SHA256_CTX>()) { SHA256_Init(contextOf(context_)); }

void Sha256::add(std::span<const std::byte> bytes) { SHA256_Update(contextOf(context_), bytes.data(), bytes.size()); }

std::string Sha256::finish() {
    std::array<unsigned char, 32> digest{};
    SHA256_Final(digest.data(), contextOf(context_));
    return runtime::toHex(std::as_bytes(std::span(digest)));
}

std::string sha256(std::string_view bytes) {
    Sha256 hash;
    hash.add(runtime::bytesOf(bytes));
    return hash.finish();
}

std::string Transcript::key() const {
    runtime::ByteWriter bytes;
    for (const Field& field : fields) {
        bytes.text(field.label);
        bytes.text(field.value);
    }
    return sha256(runtime::textOf(bytes.bytes()));
}

}  // namespace kiln
