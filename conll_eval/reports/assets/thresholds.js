// Shows the charts of one row, or of all. The page is readable without JavaScript.

bindForm(document.querySelector("form"), ({ curve }) => {
  for (const panel of document.querySelectorAll(".panel")) panel.hidden = curve !== "" && panel.dataset.key !== curve;
});
