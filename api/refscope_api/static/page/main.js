// Starts the search page.

import { bookmarkView } from "./bookmark.js";
import { breaksView } from "./breaks/view.js";
import { orNamesakes } from "./browse/missing.js";
import { openQuickOpen } from "./browse/quick-open.js";
import { folderView } from "./browse/view.js";
import { callsView } from "./calls/view.js";
import { diffView } from "./diff/view.js";
import { entityView } from "./entity.js";
import { fileView } from "./file/view.js";
import { homeView } from "./home.js";
import { impactView } from "./impact/view.js";
import { listenForKeys } from "./keys.js";
import { locateView } from "./locate.js";
import { applyTheme } from "./preferences.js";
import { aboutView, similarView } from "./ranking.js";
import { recordView } from "./record/view.js";
import { startRouter } from "./router.js";
import { searchView } from "./search/view.js";
import { searchBox } from "./searchbox.js";
import { settingsView } from "./settings.js";
import { sourcesView } from "./sources/view.js";

applyTheme();
const box = searchBox();
document.getElementById("search").append(box.element);
document.getElementById("go-to-file").addEventListener("click", () => openQuickOpen());
listenForKeys(box);
startRouter(
  {
    home: homeView,
    search: searchView,
    bookmark: bookmarkView,
    file: orNamesakes(fileView),
    folder: orNamesakes(folderView),
    entity: entityView,
    record: recordView,
    calls: callsView,
    about: aboutView,
    similar: similarView,
    diff: diffView,
    breaks: breaksView,
    locate: locateView,
    impact: impactView,
    sources: sourcesView,
    settings: settingsView,
  },
  box,
);
if (!location.search) box.input.focus();
