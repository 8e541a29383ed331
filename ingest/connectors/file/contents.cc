#include "ingest/connectors/file/contents.h"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <new>

#include "core/error.h"

namespace weir {

// Reads any number of archives, one after another.
class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  // Consumes some of `in` and returns how much it wrote.
  virtual size_t Run(std::string_view& in, std::span<char> out) = 0;

  bool is_within_archive = true;
  std::string damage;
};

namespace {

constexpr size_t kStoredBytes = size_t{64} << 10;
constexpr size_t kMagicBytes = 4;

class Gzip final : public Decompressor {
 public:
  Gzip() {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

  size_t Run(std::string_view& in, std::span<char> out) override {
    if (!is_within_archive) {
      // As gzip itself does, this allows the zeros that fill a tape's last block.
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
      if (in.empty()) return 0;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    is_within_archive = status != Z_STREAM_END;
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      damage = stream_.msg != nullptr ? stream_.msg : zError(status);
    }
    in.remove_prefix(in.size() - stream_.avail_in);
    return out.size() - stream_.avail_out;
  }

 private:
  z_stream stream_{};
};

class Zstandard final : public Decompressor {
 public:
  Zstandard() {
    if (!context_) throw std::bad_alloc();
  }

  size_t Run(std::string_view& in, std::span<char> out) override {
    if (!is_within_archive && in.empty()) return 0;
    ZSTD_inBuffer input = {in.data(), in.size(), 0};
    ZSTD_outBuffer output = {out.data(), out.size(), 0};
    // Calls that make no progress count as an error in the end, so none is made in vain.
    if (in.empty() && !may_hold_output_) return 0;
    const size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
    is_within_archive = status != 0;
    may_hold_output_ = output.pos == output.size;
    if (ZSTD_isError(status) != 0) damage = ZSTD_getErrorName(status);
    in.remove_prefix(input.pos);
    return output.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool may_hold_output_ = false;
};

std::unique_ptr<Decompressor> DecompressorFor(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return std::make_unique<Gzip>();
  // A skippable frame, as pzstd writes first, has any of sixteen first bytes.
  const bool is_skippable =
      head.size() >= kMagicBytes && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18";
  if (head.starts_with("\x28\xB5\x2F\xFD") || is_skippable) return std::make_unique<Zstandard>();
  return nullptr;
}

}  // namespace

FileContents::FileContents(const std::string& path, bool follow)
    : file_(path, follow), stored_(kMagicBytes) {}

FileContents::~FileContents() = default;

bool FileContents::Identify(std::chrono::milliseconds timeout) {
  // No signature has a line end, so a very short first line need not wait.
  while (unread_.size() < kMagicBytes && !unread_.ends_with('\n') && !file_.ended()) {
    const size_t size = file_.Read(std::span(stored_).subspan(unread_.size()), timeout);
    if (size == 0 && !file_.ended()) return false;
    unread_ = {stored_.data(), unread_.size() + size};
  }
  decompressor_ = DecompressorFor(unread_);
  if (decompressor_) {
    stored_.resize(kStoredBytes);
    unread_ = {stored_.data(), unread_.size()};
  }
  return true;
}

size_t FileContents::ReadPlain(std::span<char> out, std::chrono::milliseconds timeout) {
  if (!unread_.empty()) {
    const size_t size = unread_.copy(out.data(), out.size());
    unread_.remove_prefix(size);
    return size;
  }
  const size_t size = file_.Read(out, timeout);
  ended_ = file_.ended();
  return size;
}

size_t FileContents::Decompress(std::span<char> out, std::chrono::milliseconds timeout) {
  while (decompressor_->damage.empty()) {
    if (const size_t size = decompressor_->Run(unread_, out); size > 0) return size;
    if (!unread_.empty() || !decompressor_->damage.empty()) continue;
    unread_ = {stored_.data(), file_.Read(stored_, timeout)};
    if (!unread_.empty()) continue;
    if (file_.ended() && decompressor_->is_within_archive) {
      throw Error(sqlstate::kBadFileFormat, "the compressed data is truncated");
    }
    ended_ = file_.ended();
    return 0;
  }
  throw Error(sqlstate::kBadFileFormat,
              fmt::format("the compressed data cannot be read ({})", decompressor_->damage));
}

size_t FileContents::Read(std::span<char> out, std::chrono::milliseconds timeout) {
  is_identified_ = is_identified_ || Identify(timeout);
  if (!is_identified_) return 0;
  return decompressor_ ? Decompress(out, timeout) : ReadPlain(out, timeout);
}

}  // namespace weir
