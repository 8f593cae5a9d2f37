// Preact, with htm's templates in place of JSX. A value put into a template is always text.

export const html = htm.bind(preact.h);
export const { render } = preact;
export const { useEffect, useId, useLayoutEffect, useRef, useState } = preactHooks;
