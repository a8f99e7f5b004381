// Opens the page that the address names as #url=…&ts=…, as links to ReplayWeb.page do.
{
  const open = () => {
    const named = new URLSearchParams(location.hash.slice(1));
    const timestamp = named.get("ts")?.replace(/\D/g, "");
    if (named.has("url")) location.replace(`/web/${timestamp ? timestamp + "/" : ""}${named.get("url")}`);
  };
  addEventListener("hashchange", open);
  open();
}
