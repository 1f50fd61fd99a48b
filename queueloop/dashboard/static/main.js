import { startActions } from "./actions.js";
import { startFilter } from "./filter.js";
import { startKeys } from "./keys.js";
import { startLive } from "./live.js";
import { startQuestions } from "./questions.js";
import { startSelection } from "./selection.js";
import { startSource } from "./source.js";
import { startUploads } from "./uploads.js";

for (const start of [startLive, startKeys, startActions, startQuestions, startFilter, startSelection, startSource, startUploads]) start();
