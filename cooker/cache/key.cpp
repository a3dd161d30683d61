#include "cache/key.h"

#include <openssl/evp.h>

#include <array>

#include "runtime/checksum.h"

namespace kiln {
namespace {

EVP_MD_CTX* contextOf(const std::shared_ptr<void>& context) { return static_cast<EVP_MD_CTX*>(context.get()); }

}  // namespace

Sha256::Sha256()
    : context_(EVP_MD_CTX_new(), [](void* context) { EVP_MD_CTX_free(static_cast<EVP_MD_CTX*>(context)); }) {
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    if (!context_ || EVP_DigestInit_ex(contextOf(context_), algorithm, nullptr) != 1) {
        throw std::runtime_error("OpenSSL cannot compute SHA-256");
    }
}

void Sha256::add(std::span<const std::byte> bytes) {
    EVP_DigestUpdate(contextOf(context_), bytes.data(), bytes.size());
}

std::string Sha256::finish() {
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(contextOf(context_), digest.data(), nullptr);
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
