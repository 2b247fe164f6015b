// A page that Back brings out of the browser's memory may have been answered since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
