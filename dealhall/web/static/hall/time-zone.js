// Suggests the browser's own time zone for a deadline.
const select = document.querySelector('select[name="zone"]');
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (!select.value && [...select.options].some((option) => option.value === own)) select.value = own;
