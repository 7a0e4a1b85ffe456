import shutil

from app.learn.zones import ALWAYS, Weights
from app.service import zones
from tests.schemas.sample import COAST, VALLEY
from tests.support.frozen import in_folder, thawed
from tests.support.stores import served


def test_a_zone_is_issued_while_the_model_store_is_away(tmp_path):
    with thawed(in_folder(tmp_path)) as service:
        shutil.rmtree(service.files.folder)
        service.files.folder.write_text("A file where the folder was.")
        zones.put_zone(service, "both", [Weights(ALWAYS, {VALLEY: 1, COAST: 3})])
        assert served(service, "both")["variables"]["temperature"]["method"] == "zone"
