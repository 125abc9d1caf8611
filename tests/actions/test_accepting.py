from n17q_tui.actions.accepting import accept
from n17q_tui.actions.deciding import approve
from n17q_tui.actions.opening import open_source


def test_a_branch_and_then_the_working_tree_land(project):
    project.branch({"new.py": "x\n"})
    desk = project.desk()
    for source, files in (("main..agent", {}), (".", {"new.py": "y\n"})):
        project.write(files)
        run_id = open_source(desk, source)
        tree = approve(desk, run_id, acknowledge=True).standing.landing_tree
        assert project.git("rev-parse", accept(desk, run_id).commit + "^{tree}") == tree
        assert project.git("status", "--porcelain") == ""
