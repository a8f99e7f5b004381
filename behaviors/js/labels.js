// Tests a control's label against the lists in labels.txt. Controls are found without them: the lists decide
// their order, and are the first of two checks against side effects. The recorder is the second.

/**
 * Returns a test for a text that holds one of the phrases as complete words.
 * @param {string} phrases with | between them
 */
function labelMatcher(phrases) {
  /** @type {RegExp | undefined} Built on first use, since most documents have no control. */
  let pattern;
  const letter = "[a-zà-žа-яα-ω]";
  return (/** @type {string} */ text) => {
    pattern ??= new RegExp(`(?<!${letter})(?:${phrases.replaceAll("~", letter + "*")})(?!${letter})`);
    return pattern.test(text.toLowerCase());
  };
}

const saysSideEffect = labelMatcher(settings.labels.sideEffect);
const hintsSideEffect = labelMatcher(settings.labels.sideEffectMarkup);
const saysMore = labelMatcher(settings.labels.more);
const saysPlay = labelMatcher(settings.labels.play);
const saysEnter = labelMatcher(settings.labels.enter);
const saysStep = labelMatcher(settings.labels.step);
const saysClose = labelMatcher(settings.labels.close);
const saysBack = labelMatcher(settings.labels.back);
const saysZoom = labelMatcher(settings.labels.zoom);
const saysConsent = labelMatcher(settings.labels.consent);
const saysAccept = labelMatcher(settings.labels.accept);
const saysRefuse = labelMatcher(settings.labels.refuse);
const saysDetails = labelMatcher(settings.labels.details);
const saysNotAccept = (/** @type {string} */ text) => saysRefuse(text) || saysDetails(text);
const saysAgree = labelMatcher(settings.labels.agree);
const saysSubmit = labelMatcher(settings.labels.submit);
const saysAge = labelMatcher(settings.labels.age);
const saysAgeProof = labelMatcher(settings.labels.ageProof);
const saysTerms = labelMatcher(settings.labels.terms);
const saysRegion = labelMatcher(settings.labels.region);
