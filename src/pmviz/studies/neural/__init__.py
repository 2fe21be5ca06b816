"""The neural studies, each scored beside trees and persistence. They need the extra `deep`."""
