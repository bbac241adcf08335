#include <cstdlib>

#include "cli/program.h"

int main(int argument_count, char** arguments) {
  drumlin::install_process_handlers();
  drumlin::Program program;
  // `exit` does not destroy `program`. Freeing a large manifest would only delay the process's end.
  std::exit(program.run_command_line({arguments + 1, arguments + argument_count}));
}
