# Every file under service/connect is installed under INSTALLFOLDER\connect, unless its name starts
# with a dot, and the manual under INSTALLFOLDER\manual.

# Appends to `directories` and `references` the WiX for the file that is installed as `entry`.
macro(describe_file entry source)
  # One path must have one GUID in every release, or removing the old release deletes the file.
  string(TOLOWER ${entry} path)
  string(UUID guid NAMESPACE 6B1F0C52-7D3A-4E59-9A41-2C8E5F07B3D6 NAME ${path} TYPE SHA1 UPPER)
  string(MD5 id ${path})
  string(APPEND directories "<Component Id=\"c${id}\" Guid=\"${guid}\" Win64=\"yes\">"
         "<File Id=\"f${id}\" Source=\"${source}\" KeyPath=\"yes\" /></Component>\n")
  string(APPEND references "<ComponentRef Id=\"c${id}\" />\n")
endmacro()

# Appends to `directories` the WiX for a folder and all in it, and to `references` a line for each
# component. `folder` is relative to service/.
function(describe_folder folder)
  cmake_path(GET folder FILENAME name)
  string(MD5 id ${folder})
  string(APPEND directories "<Directory Id=\"d${id}\" Name=\"${name}\">\n")
  file(GLOB entries RELATIVE ${PROJECT_SOURCE_DIR}/service ${PROJECT_SOURCE_DIR}/service/${folder}/*)
  list(FILTER entries EXCLUDE REGEX "/\\.") # such as .gitattributes
  foreach(entry IN LISTS entries)
    if(NOT entry MATCHES "^[-A-Za-z0-9_./ ]+$")
      message(FATAL_ERROR "service/${entry}: name it with letters, digits, spaces and - _ . only")
    elseif(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/service/${entry})
      describe_folder(${entry})
    else()
      describe_file(${entry} "$(var.Source)/service/${entry}")
    endif()
  endforeach()
  set(directories "${directories}</Directory>\n" PARENT_SCOPE)
  set(references "${references}" PARENT_SCOPE)
endfunction()

# Writes the component group Connect to the file `fragment`, and lists its sources in `files`.
function(write_connect_fragment fragment files)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/service/connect/*)
  set(directories "")
  set(references "")
  describe_folder(connect)
  get_target_property(pages manual FILES)
  string(APPEND directories "<Directory Id=\"Manual\" Name=\"manual\">\n")
  foreach(page IN LISTS pages)
    cmake_path(GET page FILENAME name)
    describe_file(manual/${name} "$(var.Bin)/../manual/${name}")
  endforeach()
  string(APPEND directories "</Directory>\n")
  file(CONFIGURE OUTPUT ${fragment} @ONLY CONTENT [[
<Wix xmlns="http://schemas.microsoft.com/wix/2006/wi"><Fragment>
<DirectoryRef Id="INSTALLFOLDER">
@directories@</DirectoryRef>
<ComponentGroup Id="Connect">
@references@</ComponentGroup>
</Fragment></Wix>
]])
  set(${files} ${sources} ${pages} PARENT_SCOPE)
endfunction()
