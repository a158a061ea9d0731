# The stubs are checked twice: by mypy against the package and its tests, which use all of the API,
# and by test_manual.py against the module.
set(python "${Python_EXECUTABLE}" -B)
set(pytest ${python} -m pytest --quiet -p no:cacheprovider)
add_test(NAME python COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME python-types
  COMMAND ${python} -m mypy --config-file "${PROJECT_SOURCE_DIR}/pyproject.toml"
    gantry "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/bench/python"
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/python")
add_test(NAME python-wheel COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/wheel_check.py")
add_dependencies(gantry-python gantry-fixture-plain)
set_tests_properties(python PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GANTRY_TEST_PLUGIN=$<TARGET_FILE:gantry-fixture-plain>")
set_tests_properties(python-wheel PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GANTRY_BUILD_DIR=${PROJECT_BINARY_DIR}")
