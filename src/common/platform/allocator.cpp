// Routes every allocation of the process to mimalloc, including DuckDB's: DuckDB spends a fifth of
// a small query allocating. The packaged mimalloc does not override the C library's functions
// itself.
#include <mimalloc.h>

#include <cstddef>
#include <new>

// mimalloc's own operator new aborts on failure. The standard library implements the remaining
// overloads with these and with aligned_alloc.
void* operator new(std::size_t size) {
  if (void* block = mi_malloc(size)) {
    return block;
  }
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { mi_free(block); }

extern "C" {

void* malloc(std::size_t size) noexcept { return mi_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, std::size_t size) noexcept { return mi_realloc(block, size); }
void free(void* block) noexcept { mi_free(block); }
void* valloc(std::size_t size) noexcept { return mi_valloc(size); }
void* pvalloc(std::size_t size) noexcept { return mi_pvalloc(size); }
std::size_t malloc_usable_size(void* block) noexcept { return mi_usable_size(block); }

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return mi_memalign(alignment, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return mi_aligned_alloc(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  return mi_posix_memalign(block, alignment, size);
}
}
