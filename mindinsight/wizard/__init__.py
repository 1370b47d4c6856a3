"""`mindwizard`: writing a MindSpore project that trains, evaluates and records."""

from mindinsight.wizard.folder import FolderError
from mindinsight.wizard.project import Project, create_project

__all__ = ["FolderError", "Project", "create_project"]
