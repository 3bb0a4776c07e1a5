add_executable(session_bench session_bench.cc)
target_link_libraries(session_bench PRIVATE graphrun::graphrun)

add_executable(limits limits.cc)
target_link_libraries(limits PRIVATE graphrun::graphrun nlohmann_json::nlohmann_json)
