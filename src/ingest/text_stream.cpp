#include "ingest/text_stream.h"

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>

#include "common/interrupt.h"
#include "common/open_file.h"
#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::size_t initial_capacity = std::size_t{256} << 10;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

Error make_corruption_error(const DataFile& file, std::string_view cause) {
  return make_file_error(file, 0, fmt::format("{} is truncated or corrupt: {}", file.name, cause))
      .with_hint("obtain a complete copy of the file");
}

/// Runs `decode` until it produces output. It consumes some of `input`, sets `is_at_frame_end`, and
/// returns the number of bytes that it wrote.
StreamBuffer::Source make_decompressor(const DataFile& file, StreamBuffer input, auto decode) {
  return [file, input = std::move(input), decode = std::move(decode),
          is_at_frame_end = false](std::span<char> output) mutable -> std::size_t {
    while (true) {
      const bool has_input = !input.get_bytes().empty() || input.read_more();
      if (!has_input && is_at_frame_end) {
        return 0;
      }
      if (const std::size_t count = decode(input, output, is_at_frame_end); count > 0) {
        return count;
      }
      if (!has_input && !is_at_frame_end) {
        throw make_corruption_error(file, "it ends inside a compressed frame");
      }
    }
  };
}

StreamBuffer::Source decompress_gzip(const DataFile& file, StreamBuffer input) {
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* owned) {
    inflateEnd(owned);
    delete owned;
  });
  constexpr int gzip_window_bits = MAX_WBITS + 16;
  if (inflateInit2(stream.get(), gzip_window_bits) != Z_OK) {
    throw std::bad_alloc();
  }
  const auto decode = [file, stream](StreamBuffer& from, std::span<char> to,
                                     bool& is_at_frame_end) {
    const std::string_view bytes = from.get_bytes();
    if (is_at_frame_end && bytes.find_first_not_of('\0') == std::string_view::npos) {
      from.consume_bytes(bytes.size());  // gzip permits zero padding after a member.
      return std::size_t{0};
    }
    stream->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream->avail_in = static_cast<uInt>(bytes.size());
    stream->next_out = reinterpret_cast<Bytef*>(to.data());
    stream->avail_out = static_cast<uInt>(to.size());
    const int status = inflate(stream.get(), Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw make_corruption_error(file, stream->msg != nullptr ? stream->msg : zError(status));
    }
    from.consume_bytes(bytes.size() - stream->avail_in);
    const std::size_t count = to.size() - stream->avail_out;
    is_at_frame_end = status == Z_STREAM_END;
    if (is_at_frame_end) {
      inflateReset(stream.get());
    }
    return count;
  };
  return make_decompressor(file, std::move(input), decode);
}

StreamBuffer::Source decompress_zstd(const DataFile& file, StreamBuffer input) {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (context == nullptr) {
    throw std::bad_alloc();
  }
  const auto decode = [file, context](StreamBuffer& from, std::span<char> to,
                                      bool& is_at_frame_end) {
    ZSTD_inBuffer source{from.get_bytes().data(), from.get_bytes().size(), 0};
    ZSTD_outBuffer destination{to.data(), to.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context.get(), &destination, &source);
    if (ZSTD_isError(status) != 0) {
      throw make_corruption_error(file, ZSTD_getErrorName(status));
    }
    from.consume_bytes(source.pos);
    is_at_frame_end = status == 0;
    return destination.pos;
  };
  return make_decompressor(file, std::move(input), decode);
}

StreamBuffer::Source make_transcoder(const DataFile& file, const ReadSettings& settings,
                                     StreamBuffer input) {
  // These are Python's names, which iconv lacks.
  const std::string name = replace_substrings(
      replace_substrings(to_lower(*settings.encoding), "latin-", "latin"), "-sig", "");
  iconv_t handle = iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) {
    throw Error(fmt::format("{} names the unknown encoding '{}'",
                            settings.describe_setting("encoding"), *settings.encoding))
        .with_hint("use a name that iconv knows, such as windows-1252, utf-16 or shift_jis");
  }
  if (input.get_bytes().starts_with(byte_order_mark) && name != "utf-8") {
    iconv_close(handle);
    throw make_file_error(file, 1,
                          fmt::format("{} starts with the byte order mark of UTF-8, but {} is {}",
                                      file.name, settings.describe_setting("encoding"), name));
  }
  return [file, settings, input = std::move(input),
          converter = std::shared_ptr<void>(handle, iconv_close)](std::span<char> output) mutable {
    char* destination = output.data();
    std::size_t free_count = output.size();
    while (destination == output.data()) {
      char* source = const_cast<char*>(input.get_bytes().data());
      std::size_t remaining = input.get_bytes().size();
      const bool has_failed =
          iconv(converter.get(), &source, &remaining, &destination, &free_count) == std::size_t(-1);
      const bool is_invalid = has_failed && errno == EILSEQ;
      input.consume_bytes(input.get_bytes().size() - remaining);
      const bool is_exhausted = !is_invalid && destination == output.data() && !input.read_more();
      if (is_invalid || (is_exhausted && remaining > 0)) {
        throw make_encoding_error(file, 0, settings);
      }
      if (is_exhausted) {
        break;
      }
    }
    return output.size() - free_count;
  };
}

/// Throws if `start` is the signature of a container format that users mistake for text.
void reject_container(const DataFile& file, std::string_view start) {
  const bool is_zip = start.starts_with("PK\x03\x04");
  if (is_zip || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw make_file_error(file, 0,
                          fmt::format("{} is a spreadsheet workbook{}, not a text file", file.name,
                                      is_zip ? " or another ZIP archive" : ""))
        .with_hint("save the sheet as \"CSV UTF-8\"");
  }
}

}  // namespace

StreamBuffer::StreamBuffer(Source source)
    : source_(std::move(source)),
      capacity_(initial_capacity),
      storage_(std::make_unique_for_overwrite<char[]>(capacity_)),
      bytes_(storage_.get(), 0) {
  read_more();
}

bool StreamBuffer::read_more() {
  if (is_complete_) {
    return false;
  }
  if (is_interrupted()) {
    throw Error("cancelled");
  }
  const std::size_t old_size = bytes_.size();
  if (old_size > capacity_ / 2) {
    capacity_ *= 2;
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::memcpy(larger.get(), bytes_.data(), old_size);
    storage_ = std::move(larger);
  } else {
    std::memmove(storage_.get(), bytes_.data(), old_size);
  }
  // A source needs room for at least one character, and returns 0 only at the end.
  constexpr std::size_t min_free_bytes = 64;
  std::size_t size = old_size;
  while (!is_complete_ && capacity_ - size >= min_free_bytes) {
    const std::size_t count = source_({storage_.get() + size, capacity_ - size});
    size += count;
    is_complete_ = count == 0;
  }
  bytes_ = {storage_.get(), size};
  return size > old_size;
}

TextStream open_text(const DataFile& file, const ReadSettings& settings) {
  // OpenFile cannot be moved.
  const std::shared_ptr<OpenFile> opened(new OpenFile(OpenFile::open_for_reading(file.path)));
  TextStream text{
      .buffer = StreamBuffer([opened](std::span<char> to) { return opened->read_bytes(to); })};
  const auto add_filter = [&](StreamBuffer::Source filter) {
    text = {.buffer = StreamBuffer(std::move(filter)), .is_verbatim = false};
  };
  const std::string_view start = text.buffer.get_bytes();
  const bool is_skippable_zstd_frame = start.size() > 3 && start.substr(1, 3) == "\x2A\x4D\x18";
  if (start.starts_with("\x1F\x8B")) {
    add_filter(decompress_gzip(file, std::move(text.buffer)));
  } else if (start.starts_with("\x28\xB5\x2F\xFD") || is_skippable_zstd_frame) {
    add_filter(decompress_zstd(file, std::move(text.buffer)));
  }
  reject_container(file, text.buffer.get_bytes());
  if (settings.encoding) {
    add_filter(make_transcoder(file, settings, std::move(text.buffer)));
  }
  if (text.buffer.get_bytes().starts_with(byte_order_mark)) {
    text.buffer.consume_bytes(byte_order_mark.size());
  }
  return text;
}

Error make_encoding_error(const DataFile& file, int line, const ReadSettings& settings) {
  return make_file_error(
             file, line,
             fmt::format("{} is not {} text", file.name, settings.encoding.value_or("UTF-8")))
      .with_hint(fmt::format("save it as \"CSV UTF-8\", or set {} to its encoding, such as "
                             "windows-1252 or utf-16",
                             settings.describe_setting("encoding")));
}

}  // namespace drumlin
