-- A pandoc filter for the installed manual, whose pages are all in one folder.

-- A link to another page follows it there. The source is not installed, so a link to that becomes text.
function Link(link)
  if link.target:match("^%a+:") or link.target:match("^#") then
    return link
  end
  local page, anchor = link.target:match("([%w-]+)%.md(.*)$")
  local folder = link.target:match("^(.*/)") or ""
  if not page or (folder ~= "" and folder ~= "docs/" and folder ~= "../") then
    return link.content
  end
  link.target = (page == "README" and "index" or page) .. ".html" .. anchor
  return link
end

function Image(image)
  image.src = image.src:gsub("^docs/", "")
  return image
end

-- A page's title is its first heading.
function Pandoc(document)
  document.meta.pagetitle = pandoc.utils.stringify(document.blocks[1])
  return document
end
