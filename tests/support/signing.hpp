#pragma once
// Join tokens made without server/tokens, so that they can say what it never would. Link OpenSSL::Crypto.

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace arbiter::test {

inline std::string base64url(std::string_view bytes) {
  std::string text(bytes.size() * 2 + 8, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()),
                              reinterpret_cast<const uint8_t*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

/// Signed rightly, whatever the header and the claims say.
inline std::string sign_hs256(std::string_view header, std::string_view claims, std::string_view key) {
  const std::string text = base64url(header) + '.' + base64url(claims);
  std::string signature(32, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), reinterpret_cast<const uint8_t*>(text.data()),
       text.size(), reinterpret_cast<uint8_t*>(signature.data()), nullptr);
  return text + '.' + base64url(signature);
}

}  // namespace arbiter::test
