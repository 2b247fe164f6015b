const rating = document.getElementById("id_rating");
const show = () => (document.querySelector("output").value = rating.value);

rating.addEventListener("input", show);
show();
