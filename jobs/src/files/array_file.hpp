// What jobs ask of array files beyond gantry/ndarray.hpp. Every error names the path.
#ifndef GANTRY_JOBS_FILES_ARRAY_FILE_HPP
#define GANTRY_JOBS_FILES_ARRAY_FILE_HPP

#include "gantry/job.hpp"
#include "gantry/support/file_transaction.hpp"

namespace gantry::jobs {

bool file_exists(const std::string& path);

// Whether the file is bytes alone, with no layout of its own.
bool is_raw_file(const std::string& path);
std::uint64_t raw_file_size(const std::string& path);

// Reads only the header of a file that is not raw. `rank` is the number of axes that the job asks
// for, or 0: a grey image can have two or three.
ArrayLayout peek_layout(const std::string& path, std::size_t rank);

// Reads a file of any format, which must still have `layout`.
NdArray load_array_as(const std::string& path, const ArrayLayout& layout);

// Finds what can be found without writing: a format that cannot hold `layout`, a folder in the way
// or a missing permission.
void check_can_save(const std::string& path, const ArrayLayout& layout);

void stage_array(support::FileTransaction& transaction, const ArrayFile& file);

// These fail for a file that cannot be taken a few rows at a time. Rows must come in order.
RowSource open_rows(const std::string& path, const ArrayLayout& layout);
RowSink stage_rows(support::FileTransaction& transaction, const std::string& path,
                   const ArrayLayout& layout);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_FILES_ARRAY_FILE_HPP
