from .comparison import write_comparison_report as write_comparison_report
from .diagnosis import write_diagnosis_report as write_diagnosis_report
from .notebook import plot as plot
